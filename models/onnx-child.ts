// Runs one ONNX encoder on one core. It is a process because ONNX Runtime blocks the thread that calls it.
import { messageOf } from "../notes/errors.js";

export type OnnxReply = { sum: number[] } | { failure: string };

/** What is used of ONNX Runtime, whose own types come only with the add-on. */
interface Runtime {
  Tensor: new (type: "int64", data: BigInt64Array, shape: number[]) => object;
  InferenceSession: { create(path: string, options: object): Promise<Session> };
}

interface Session {
  run(inputs: Record<string, object>): Promise<{ last_hidden_state: { data: Float32Array } }>;
}

const [runtimeUrl = "", modelPath = ""] = process.argv.slice(2);
let opening: Promise<{ runtime: Runtime; session: Session }> | undefined;

async function open(): Promise<{ runtime: Runtime; session: Session }> {
  const runtime: Runtime = (await import(runtimeUrl)).default;
  const session = await runtime.InferenceSession.create(modelPath, { intraOpNumThreads: 1, interOpNumThreads: 1 });
  return { runtime, session };
}

/** The sum of the tokens' vectors, which points the same way as their mean. */
async function encode(tokens: number[]): Promise<number[]> {
  opening ??= open();
  const { runtime, session } = await opening;
  const row = (numbers: number[]): object =>
    new runtime.Tensor("int64", BigInt64Array.from(numbers, BigInt), [1, tokens.length]);
  const outputs = await session.run({
    input_ids: row(tokens),
    attention_mask: row(tokens.map(() => 1)),
    token_type_ids: row(tokens.map(() => 0)),
  });
  const { data } = outputs.last_hidden_state;
  const width = data.length / tokens.length;
  const sum = new Float64Array(width);
  for (let start = 0; start < data.length; start += width)
    for (let at = 0; at < width; at++) sum[at] = (sum[at] as number) + (data[start + at] as number);
  return [...sum];
}

process.on("message", async (tokens: number[]) => {
  const reply: OnnxReply = await encode(tokens).then(
    (sum) => ({ sum }),
    (error: unknown) => ({ failure: messageOf(error) }),
  );
  if (process.connected) process.send?.(reply);
});
