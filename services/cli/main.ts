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

try {
  await (await import("../../cli/program.js")).runProgram(process.argv, process.env);
} catch (error) {
  const fault = (await import("../../cli/doctor/native.js")).nativeFault(error);
  if (!fault) throw error;
  process.stderr.write(`stillroom: ${fault.message} ${fault.fix}\n`);
  process.exit(1);
}
// A server that could not start may still be reading its input.
if (command === "mcp") process.exit();
