import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { PYTHON, ROOT } from "./processes";

export type Book = { name: string; mimeType: string; buffer: Buffer };

export const file = (name: string, text: string): Book => ({
  name,
  mimeType: "text/plain",
  buffer: Buffer.from(text),
});

export const lighthouse = file(
  "the-lighthouse-ledger.md",
  readFileSync(join(ROOT, "src/bookgist/sample/the-lighthouse-ledger.md"), "utf8"),
);

/** A chapter for each day. */
export function almanac(days: number): Book {
  const chapter = (day: number) =>
    `## Day ${day}\n\nOn day ${day} the ferry crossed the sound ${day + 2} times before the fog came down. ` +
    `The harbour master counted ${day * 7} passengers and wrote the number in the almanac. ` +
    `A spring tide is a tide that rises higher than usual, and this one rose ${day} inches.`;
  const chapters = Array.from({ length: days }, (_, index) => chapter(index + 1));
  return file("almanac.md", ["# The Ferry Almanac", ...chapters].join("\n\n"));
}

export const harbour = file(
  "harbour.md",
  `# The Harbour Year

## Tides

🌊 A spring tide is a tide that rises higher than usual. It floods the lower quay twice in every month.

🌙 A neap tide comes with the half moon. The pilots then keep the deep ships waiting outside the bar.

## Nets

The nets are hung to dry on the long wall behind the market. Each family marks its own with a coloured cork.

### Mending

A torn net is mended with a wooden needle and tarred twine. The work takes most evenings of the winter.

## Boats

Every boat is hauled up the slip in the autumn. A boat that has been scraped and painted sails a knot faster.
`,
);

export const MARKUP = "<img src=x onerror=alert(1)>";

/** Characters that take two UTF-16 units, markup that must stay text, code and a formula. */
export const workshop = file(
  "workshop.md",
  String.raw`# The Pendulum Workshop

## Swinging

🕰️ 🪵 𠮷 𝜋 🔩 🧵 The workshop smells of oil and of freshly cut wood on every morning of the week.

A pendulum is a weight that swings freely from a fixed point. The period is the time that one full swing of the pendulum takes. A longer rod makes the period longer, as this formula says.

$$
T = 2\pi \sqrt{\frac{L}{g}}
$$

The apprentice turned the formula into a short function for the workshop.

${"```python"}
def period(length):
    return 2 * pi * sqrt(length / 9.81)
${"```"}

## Labelling

🏷️ 📦 An escapement is a mechanism that gives the pendulum a small push on every swing. One customer asked to have ${MARKUP.replace("<", "\\<")} engraved on the escapement of a clock. The engraver is a patient person who cuts exactly the letters that were ordered.
`,
);

export function lockedPdf(password: string): Book {
  const script = `import sys
from support.books import COVER, body, pdf, typeset
sys.stdout.buffer.write(pdf([COVER, typeset(body(1))], password=sys.argv[1]))`;
  const buffer = execFileSync(PYTHON, ["-c", script, password], { cwd: join(ROOT, "tests") });
  return { name: "tides.pdf", mimeType: "application/pdf", buffer };
}
