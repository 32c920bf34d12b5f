#!/usr/bin/env node
const [command, event = "-"] = process.argv.slice(2);

// An agent waits for every hook, so a hook does not wait for the other commands to load.
if (command === "hook" && !event.startsWith("-")) {
  await import("../hooks/hook.js").then(({ runHook }) => runHook(process.argv.slice(3), process.env)).catch(() => {});
  process.exit(0);
}

try {
  await (await import("../../cli/program.js")).runProgram(process.argv, process.env);
} catch (error) {
  const fault = (await import("../../cli/doctor/native.js")).nativeFault(error);
  if (!fault) throw error;
  process.stderr.write(`stillroom: ${fault.message} ${fault.fix}\n`);
  process.exit(1);
}
