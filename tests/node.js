// Answers one request a line: a JsonLogic rule or a module's source, and the records to try.
const { createInterface } = require("node:readline");
const jsonLogic = require("json-logic-js");

async function load({ logic, module }) {
  if (module) {
    const rules = await import(`data:text/javascript;base64,${Buffer.from(module).toString("base64")}`);
    return (record) => [rules.predict(record), rules.explain(record)?.rule ?? null];
  }
  const rule = JSON.parse(logic);
  return (record) => jsonLogic.apply(rule, record);
}

function answer(run, record) {
  try {
    return run(record);
  } catch (error) {
    return { error: error.message };
  }
}

(async () => {
  for await (const line of createInterface({ input: process.stdin })) {
    const request = JSON.parse(line, (_, value) => (value?.$number ? Number(value.$number) : value));
    const run = await load(request);
    console.log(JSON.stringify(request.records.map((record) => answer(run, record))));
  }
})();
