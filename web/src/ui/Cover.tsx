import { coverAddress } from "../api/client";

const CLOTHS = 8;

type Props = { title: string; author: string | null; job?: { job: string; cover: boolean } };

/**
 * The job's own cover, or else a cloth binding whose colour follows from the title.
 * It is decoration: the title is given beside it.
 */
export function Cover({ title, author, job }: Props) {
  if (job?.cover) {
    return (
      <div className="cover pictured">
        <img src={coverAddress(job.job)} alt="" loading="lazy" />
      </div>
    );
  }
  const cloth = [...title].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 9973, 0) % CLOTHS;
  return (
    <div className={`cover cloth-${cloth}`} aria-hidden="true">
      <div
        className={title.length > 36 || /[a-z]{11}/i.test(title) ? "cover-title long" : "cover-title"}
        data-text={title}
      />
      <div className="cover-author" data-text={author} />
    </div>
  );
}
