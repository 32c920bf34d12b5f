#!/usr/bin/env node
const [command, event = "-"] = process.argv.slice(2);

// An agent waits for every hook, so a hook does not wait for the other commands to load.
if (command === "hook" && !event.startsWith("-")) {
  await import("../hooks/hook.js").then(({ runHook }) => runHook(process.argv.slice(3), process.env)).catch(() => {});
  process.exit(0);
}

// Nor does an MCP client wait for them to learn the tools.
if (command === "mcp" && process.argv.length <= 4 && /^[a-z]*$/.test(process.argv[3] ?? "")) {
  await (await import("../stdio-front.js")).answerOpening(process.argv[3] ?? "memory");
}

// Loading some 250 modules one by one would take longer than most commands do, so they run from a bundle of the same
// code. The servers do not: they share zod with the MCP library, and `mcp` shares its input with the module above.
const program = command === "mcp" || command === "serve" ? "../../cli/program.js" : "../../bundle/program.js";

try {
  const { runProgram }: typeof import("../../cli/program.js") = await import(program);
  await runProgram(process.argv, process.env);
} catch (error) {
  const fault = (await import("../../cli/doctor/native.js")).nativeFault(error);
  if (!fault) throw error;
  process.stderr.write(`stillroom: ${fault.message} ${fault.fix}\n`);
  process.exit(1);
}
// A server that could not start may still be reading its input.
if (command === "mcp") process.exit();
