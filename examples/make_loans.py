"""Write loans.csv: invented applications, decided by a policy that officers sometimes overrule."""

import csv
import random
from datetime import date, timedelta
from pathlib import Path


def policy(loan):
    if loan["income"] is None:
        return "review"
    if loan["credit_score"] < 580:
        return "reject"
    if loan["employment"] == "unemployed":
        return "review" if loan["owner"] else "reject"
    if loan["amount"] > 30_000 and loan["income"] < 60_000:
        return "review"
    return "accept"


def application(number, rng):
    loan = {
        "application": f"L-{number:05}",
        "applied": date(2025, 1, 1) + timedelta(rng.randrange(365)),
        "income": None if rng.random() < 0.05 else round(rng.lognormvariate(10.8, 0.45), -2),
        "credit_score": round(min(850, rng.gauss(660, 80))),
        "amount": 500 * rng.randint(2, 90),
        "employment": rng.choices(["salaried", "freelance", "retired", "unemployed"], [6, 2, 1, 1])[
            0
        ],
        "owner": rng.random() < 0.45,
        "region": rng.choice(["north", "south", "east", "west"]),
    }
    overruled = rng.random() < 0.05
    decision = rng.choice(["accept", "reject", "review"]) if overruled else policy(loan)
    return loan | {"decision": decision}


if __name__ == "__main__":
    rng = random.Random(1)
    loans = [application(number, rng) for number in range(1, 1001)]
    with Path(__file__).with_name("loans.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, list(loans[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(loans)
