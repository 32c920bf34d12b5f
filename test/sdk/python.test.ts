import { expect, test } from "vitest";
import { z } from "zod";
import { OPERATIONS } from "../../mcp/operations.js";
import { pythonOperations } from "../../sdk/python/generate.js";

test("the Python methods are current (if not, run this file with --update)", async () => {
  const described = Object.entries(OPERATIONS).map(([name, { summary, input }]) => ({
    name,
    summary,
    input: z.toJSONSchema(input, { io: "input", unrepresentable: "any" }) as any,
  }));
  await expect(pythonOperations(described)).toMatchFileSnapshot("../../sdk/python/stillroom/_operations.py");
});
