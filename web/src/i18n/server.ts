/** The server's English messages, with {1}, {2}… for values, and their translations. See scripts/messages.py. */
export type Catalogue = Record<string, string | null>;

const SLOT = /\{(\d+)\}/g;
const JOINT = /^(.+?)(: |(?<=\.) (?=[A-Z`]))(.+)$/s; // between a label and its text, or two sentences

function rule(english: string, translation: string) {
  const literal = english
    .replace(SLOT, "\0")
    .replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")
    .replace(/^[A-Z]/, (first) => `[${first}${first.toLowerCase()}]`); // A sentence may be quoted in another.
  // A piece that begins or ends in mid-message has the rest of that message beside it.
  const before = /^[ ,;]/.test(english) ? ".*?" : "";
  const after = english.endsWith(" ") ? ".*" : "";
  return {
    pattern: new RegExp(`^(${before})${literal.replaceAll("\0", "(.*?)")}(${after})$`, "s"),
    translation,
    weight: english.replace(SLOT, "").length,
  };
}

/**
 * Makes a function that translates a message, and then each value in it, which may be a message too.
 * What the catalogue lacks, such as an endpoint's own words, stays as it is.
 */
export function translator(catalogue: Catalogue) {
  const rules = Object.entries(catalogue)
    .flatMap(([english, translation]) => (translation ? rule(english, translation) : []))
    .sort((a, b) => b.weight - a.weight); // The most exact one comes first.

  return function translate(message: string): string {
    for (const { pattern, translation } of rules) {
      const values = pattern.exec(message)?.slice(1).map(translate);
      if (!values) continue;
      return `${values[0]}${translation.replace(SLOT, (_, number) => values[number] ?? "")}${values.at(-1)}`;
    }
    const [, first, joint, rest] = JOINT.exec(message) ?? [];
    if (first && rest) return translate(first) + joint + translate(rest);
    // A validation error is a phrase with a full stop added.
    return message.replace(/^(.*[^.])\.$/s, (whole, phrase) => {
      const translated = translate(phrase);
      return translated === phrase ? whole : `${translated}。`;
    });
  };
}
