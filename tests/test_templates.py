"""Users' templates, and the targets' own limits."""

import json
from datetime import date

import pytest

import id3compile
from id3compile import Id3Error, VerificationError
from id3compile.model.column import Column
from tests.running import ERROR, expected_labels, load_python
from tests.support import EXAMPLES, ROOT, cli
from tests.trees import ask, cut, make_tree

pytest_plugins = ["tests.node"]

MODEL = id3compile.Model(
    make_tree(
        [Column("Sky colour", "text", ("blue", "grey")), Column("wind", "number")],
        [ask("Sky colour", ["blue"], ["grey"]), "go", cut("wind", 7.5), "go", "stay"],
    )
)


def write(folder, name, text):
    (folder / name).write_text(text, encoding="utf-8")
    return folder / name


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("[model.label, model.classes, model.abstains]", ["label", ["go", "stay"], False]),
        ("model.variables", {"Sky colour": "sky_colour", "wind": "wind"}),
        (
            "[column.name, column.kind, column.categories, column.ordered, column.holds_codes]",
            ["Sky colour", "text", ["blue", "grey"], False, False],
        ),
        (
            "[column.meanings, column.blank_values]",
            [{"blue": "blue", "grey": "grey", "": None}, []],
        ),
        (
            "[rule.number, rule.label, rule.counts, rule.rows, rule.weights, rule.when]",
            [3, "stay", {"stay": 5}, 5, {}, "Sky colour = grey and wind > 7.5"],
        ),
        ("model.probabilities(rule)", {"go": 0.5 / 6, "stay": 5.5 / 6}),
        (
            "[one.kind, one.column, one.values, one.negated, one.missing, model.describe(one)]",
            ["set", "Sky colour", ["grey"], False, False, "Sky colour = grey"],
        ),
        ("[two.kind, two.above, two.at_most, two.present]", ["range", 7.5, None, True]),
        ("model.steps | map(attribute='kind')", ["when", "when", "otherwise"]),
        (
            "[step.depth, step.first_read, step.test.column, step.rule.number]",
            [0, True, "Sky colour", 1],
        ),
        ("[root.rule, root.rows, root.leaves, root.branches[1].child]", [None, 19, 3, 2]),
        ("root.branches[1].test.values", ["grey"]),
        ("['a\"b' | python, 'x */ -->\n' | comment]", ["'a\"b'", "x * / - - > "]),
    ],
)
def test_the_documented_context(expression, value, tmp_path):
    names = (
        "{% set column, rule = model.columns['Sky colour'], model.rules[2] %}"
        "{% set (one, two), step, root = rule.conditions, model.steps[0], model.nodes[0] %}"
    )
    template = write(tmp_path, "t.j2", f"{names}{{{{ ({expression}) | json }}}}")
    assert json.loads(MODEL.emit(template=template)) == value


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("\n{{ modle.label }}", r"t.j2, line 2: 'modle' is undefined"),
        ("{% for r in model.rules %}\n\n{{ r.lable | json }}{% endfor %}", r"line 3: .*'lable'"),
        ("\n{% if %}", r"t.j2, line 2: Expected an expression"),
        ("{{ 1 | jsno }}", r"t.j2, line 1: No filter named 'jsno'"),
        ("{% macro m() %}\n{{ 1 / 0 }}{% endmacro %}\n{{ m() }}", r"line 2: division by zero"),
        ("{% include 'gone.j2' %}", r"line 1: there is no template 'gone.j2'"),
        ("{{ fail('No dates, please.') }}", r"^No dates, please.$"),
    ],
)
def test_a_faulty_template_gets_one_clear_error(text, told, tmp_path):
    with pytest.raises(Id3Error, match=told):
        MODEL.emit(template=write(tmp_path, "t.j2", text))


def test_wrong_paths_are_refused(tmp_path):
    (tmp_path / "pyton.py.j2").write_bytes(b"\xff")
    for options, told in [
        ({"template": tmp_path / "gone"}, "no template file"),
        ({"template": tmp_path / "pyton.py.j2"}, "not UTF-8"),
        ({"templates": tmp_path / "gone"}, "no template folder"),
        ({"templates": tmp_path}, "Did you mean 'python.py.j2'"),
    ]:
        with pytest.raises(Id3Error, match=told):
            MODEL.emit(**options)


def test_an_override_can_extend_ours_and_leaves_other_targets_alone(tmp_path):
    text = '{% extends "builtin/python.py.j2" %}{% block footer %}OWNER = "risk"\n{% endblock %}'
    write(tmp_path, "python.py.j2", text)
    assert load_python(MODEL.emit(templates=tmp_path))["OWNER"] == "risk"
    assert MODEL.emit("sql", templates=tmp_path) == MODEL.emit("sql")


@pytest.mark.parametrize(
    ("target", "name", "text"),
    [
        ("python", "python.py.j2", "def predict(record): return 'go'"),
        ("sql", "sql.sql.j2", "'go'"),
        ("json", "rules.json.j2", "{}"),
        ("jsonlogic", "jsonlogic.json.j2", '"go"'),
        ("javascript", "javascript.js.j2", "export const predict = () => 'go';"),
        ("dict", "dict.py.j2", "'go'"),
    ],
)
def test_a_wrong_override_fails_verification(target, name, text, tmp_path):
    path = write(tmp_path, name, text)
    renamed = write(tmp_path, f"mine.{name}", text)
    for options in ({"templates": tmp_path}, {"template": path}, {"template": renamed}):
        with pytest.raises(VerificationError):
            MODEL.emit(target, **options)


def test_the_javascript_target_needs_only_the_documented_context(tmp_path):
    copy = write(tmp_path, "copy.j2", (ROOT / "templates" / "javascript.js.j2").read_text())
    assert MODEL.emit(template=copy) == MODEL.emit("javascript")


def test_emit_says_when_it_did_not_run_the_output(tmp_path):
    id3compile.learn(EXAMPLES / "weather.csv").save(model := tmp_path / "model.json")
    result = cli("emit", model, "--template", write(tmp_path, "t.j2", "{{ model.label }}\n"))
    assert (result.stdout, "not run" in result.stderr) == ("play\n", True)
    assert cli("emit", model).stderr == ""


@pytest.mark.parametrize(
    ("target", "name", "label", "told"),
    [
        ("jsonlogic", "a.b", 1, "cannot reach the column 'a.b'"),
        ("jsonlogic", "constructor", 1, "cannot reach"),
        ("jsonlogic", "a", 2**53 + 1, "would round"),
        ("javascript", "a", 2**53 + 1, "would round"),
    ],
)
def test_what_a_target_cannot_say_is_refused(target, name, label, told):
    tree = make_tree([Column(name, "number")], [cut(name, 1.0), 0, label])
    with pytest.raises(Id3Error, match=told):
        id3compile.Model(tree).emit(target)


def test_javascript_and_jsonlogic_know_the_calendar(node):
    tree = make_tree([Column("d", "date")], [cut("d", "2001-06-30"), "early", "late"])
    years = ("0000", "1900", "2000", "2023", "2024", "20.5", "-202", " 202")
    days = ("00", "01", "28", "29", "30", "31", "32", "1 ", ".5")
    records = [{"d": f"{y}-{month:02}-{d}"} for y in years for month in range(14) for d in days]
    records.append({"d": f"{date.max}T23:59"})
    expected, model = expected_labels(tree, records), id3compile.Model(tree)
    assert node(records, logic=model.emit("jsonlogic")) == expected
    answers = node(records, module=model.emit("javascript"))
    assert [answer if answer is ERROR else answer[0] for answer in answers] == expected


def test_a_long_code_that_javascript_may_have_rounded_is_an_error(node):
    codes = ("9007199254740992", "9007199254740993")
    model = id3compile.Model(
        make_tree([Column("id", "text", codes)], [ask("id", *zip(codes)), 1, 2])
    )
    records = [{"id": codes[1]}, {"id": int(codes[1])}]
    assert node(records, logic=model.emit("jsonlogic")) == [2, ERROR]
    assert node(records, module=model.emit("javascript")) == [[2, 2], ERROR]
