import type { Options, Output, Style } from "../api/types";
import { useWords } from "../i18n";
import { languageName } from "../i18n/format";

export const OUTPUTS: Output[] = ["summary", "chapters", "concepts", "study_notes", "glossary", "people"];
const STYLES: Style[] = ["executive", "technical", "study", "chapters"];
const LANGUAGES = "en zh-Hans zh-Hant ar de es fr hi id it ja ko nl pl pt ru sv th tr uk vi".split(" ");
const LENGTHS = [150, 300, 600, 1200, 2500, 5000];

type Props = {
  options: Options;
  onChange: (changes: Partial<Options>) => void;
  bookLanguage: string;
  offline: boolean;
};

/** The choices that shape the text, and so make a version. */
export function Choices({ options, onChange, bookLanguage, offline }: Props) {
  const t = useWords();
  const inCharacters = /^(zh|ja)\b/.test(options.language ?? bookLanguage);
  // A choice made on the command line may be one that these lists lack.
  const languages = new Set([...LANGUAGES, options.language ?? "en"]);
  const lengths = [...new Set([...LENGTHS, options.words ?? 300])].sort((a, b) => a - b);
  const include = (output: Output, wanted: boolean) =>
    onChange({
      outputs: OUTPUTS.filter((each) => (each === output ? wanted : options.outputs.includes(each))),
    });
  return (
    <>
      <fieldset>
        <legend>{t.setup.style}</legend>
        <div className="pair">
          {STYLES.map((style) => (
            <label key={style} className={`style-card style-${style}`}>
              <input
                type="radio"
                name="style"
                checked={options.style === style}
                onChange={() => onChange({ style })}
              />
              <span>
                {t.styles[style].name} <small>{t.styles[style].about}</small>
              </span>
            </label>
          ))}
        </div>
      </fieldset>
      <div className="pair roomy">
        <label className="field">
          {t.setup.language}
          <select
            value={options.language ?? ""}
            disabled={offline}
            onChange={(event) => onChange({ language: event.target.value || null })}
          >
            <option value="">{t.setup.bookLanguage}</option>
            {[...languages].map((tag) => (
              <option key={tag} value={tag}>
                {languageName(t, tag)}
              </option>
            ))}
          </select>
          {offline && <small>{t.setup.needsModel}</small>}
        </label>
        <label className="field">
          {t.setup.length}
          <select
            value={options.words ?? ""}
            onChange={(event) => onChange({ words: Number(event.target.value) || null })}
          >
            <option value="">{t.setup.automatic}</option>
            {lengths.map((length) => (
              <option key={length} value={length}>
                {inCharacters ? t.setup.characters(length) : t.setup.words(length)}
              </option>
            ))}
          </select>
        </label>
      </div>
      <fieldset>
        <legend>{t.setup.outputs}</legend>
        {OUTPUTS.filter((output) => !offline || output !== "people").map((output) => (
          <label key={output} className="tick">
            <input
              type="checkbox"
              checked={options.outputs.includes(output)}
              onChange={(event) => include(output, event.target.checked)}
            />
            {t.views[output]}
          </label>
        ))}
      </fieldset>
    </>
  );
}
