// Calls a check's function on the answer in standard input, and prints what it returned or threw.
(async () => {
  const fs = require("node:fs");
  /** @type {{file: string, code: string, output: unknown, context: object}} */
  const call = JSON.parse(fs.readFileSync(0, "utf8"));
  process.stdout.write = process.stderr.write.bind(process.stderr);
  /** @type {(output: unknown, context: object) => any} */
  let check;
  if (call.file) {
    const loaded = await import(require("node:url").pathToFileURL(call.file).href);
    check = call.code ? loaded[call.code] ?? loaded.default?.[call.code] : loaded.default?.default ?? loaded.default;
  } else {
    check = new Function("require", "output", "context", call.code).bind(null, require);
  }
  if (typeof check !== "function") throw new TypeError(`${call.file} does not export that function`);
  let result;
  try {
    let value = (await check(call.output, call.context)) ?? null;
    if (typeof value === "string") value = value.slice(0, 1500);
    else if (value && typeof value === "object") value = { pass: value.pass, score: value.score, reason: value.reason?.slice?.(0, 300) };
    result = { value };
  } catch (error) {
    if (/MODULE_NOT_FOUND/.test(error?.code)) throw error;
    result = { threw: String(error).slice(0, 1500) || "an empty error" };
  }
  fs.writeSync(1, JSON.stringify(result));
  process.exit(0);
})();
