// Names a contest's winners from its results.json, by the rule in docs/contests.md alone.
// It does not check drand's signature: compare that with what any relay gives for the round.
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";

/** @type {{list: string, signature: ?string, topPrizes: string[], drawPrizes: string[], declined: string[]}} */
const { list, signature, topPrizes, drawPrizes, declined } = JSON.parse(readFileSync(process.argv[2] ?? 0, "utf8"));
const sha = (/** @type {Buffer[]} */ ...parts) => createHash("sha256").update(Buffer.concat(parts)).digest();
const seed = sha(sha(Buffer.from(list)), sha(Buffer.from(signature ?? "", "hex")));
const lines = [...list.matchAll(/(.+),(\d+)/g)].map(([, code, weight]) => ({ code, weight: BigInt(weight ?? 0) }));

function* drawn(left = [...lines]) {
  for (let turn = 0; left.length > 0; turn++) {
    const digest = sha(seed, Buffer.from(turn.toString(16).padStart(16, "0"), "hex"));
    let ticket = BigInt(`0x${digest.toString("hex", 0, 16)}`) % left.reduce((sum, line) => sum + line.weight, 0n);
    yield* left.splice(left.findIndex((line) => (ticket -= line.weight) < 0n), 1);
  }
}

const [byStanding, byLot, served] = [lines.values(), drawn(), new Set()];
/** @type {(prize: number) => string | null | undefined} */
const next = (prize) => {
  const { value } = (prize < topPrizes.length ? byStanding : byLot).next();
  return !value ? null : served.has(value) ? next(prize) : served.add(value) && value.code;
};
const winners = [...topPrizes, ...drawPrizes].map((_, prize) => next(prize));
for (const code of declined) winners[winners.indexOf(code)] = next(winners.indexOf(code));
console.log(JSON.stringify(winners));
