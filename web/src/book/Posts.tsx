import { RefreshCw } from "lucide-react";
import { answer, api, onJob } from "../api/client";
import { useChange } from "../api/queries";
import type { Job, Post, Ticket } from "../api/types";
import { useWords } from "../i18n";
import type { Words } from "../i18n/en";
import { moment } from "../i18n/format";
import { Failure, Notice, Spinner } from "../ui/Notice";

const isLive = (post: Post) => ["public", "saved", "delivered"].includes(post.state);

/** What each target last showed of this book's posts, where, and since when. */
export function Posts({ job }: { job: Job }) {
  const t = useWords();
  const check = useChange(() => answer(api.POST("/api/jobs/{job}/posts/check", onJob(job.job))));
  // While a post is being sent, its outcome is not in doubt yet.
  const posts = job.posts?.filter((post) => !(post.unanswered && job.status === "running")) ?? [];
  if (posts.length === 0) return null;
  return (
    <>
      <Notice tone={posts.every(isLive) ? "good" : "warn"}>
        {posts.map((post) => (
          <div key={post.id} className="post">
            <p>
              <strong>{t.posts.states[post.state](post.target)}</strong> <Address link={post.link} />
            </p>
            <p className="faint">
              <Contents job={job} post={post} /> {post.by_person && t.posts.byPerson}{" "}
              {post.checked && t.posts.checked(moment(t, post.checked))}
            </p>
          </div>
        ))}
        {job.status !== "running" && posts.some((post) => post.can_check) && (
          <div className="row">
            <button type="button" disabled={check.isPending} onClick={() => check.mutate()}>
              {check.isPending ? <Spinner /> : <RefreshCw />} {t.posts.check}
            </button>
          </div>
        )}
      </Notice>
      <Failure error={check.error} />
    </>
  );
}

/** Which report a post holds, or was sent. */
function Contents({ job, post }: { job: Job; post: Post }) {
  const t = useWords();
  const name = reportName(t, job, post);
  if (!name) return null;
  const when = post.since && moment(t, post.since);
  return (
    <>
      {post.unanswered ? t.posts.sent(name, when ?? "") : t.posts.holds(name, when)}{" "}
      {post.revision && post.revision !== job.revision && (
        <a href={`#/books/${job.job}/v/${post.revision}`}>{t.posts.read}</a>
      )}
    </>
  );
}

export function reportName(t: Words, job: Job, { revision, other_book, earlier_text }: Post) {
  if (other_book) return t.posts.otherBook(other_book);
  if (earlier_text) return t.posts.earlierText;
  if (revision === job.revision) return t.posts.thisVersion;
  return revision && t.posts.version(revision.slice(0, 6));
}

/** A link comes from the site, so only a web address is made one. A folder's is a path. */
function Address({ link }: { link?: string | null }) {
  if (!link) return null;
  return /^https?:\/\//.test(link) ? (
    <a href={link} target="_blank" rel="noreferrer">
      {link}
    </a>
  ) : (
    <code>{link}</code>
  );
}

/** Marks a version with each post that holds it. */
export function PostBadges({ job, revision }: { job: Job; revision: string }) {
  const t = useWords();
  return job.posts
    ?.filter((post) => post.revision === revision)
    .map((post) => (
      <span key={post.id} className={`badge tone-${isLive(post) ? "good" : "warn"}`}>
        {t.posts.states[post.state](post.target)}
      </span>
    ));
}

/** What approving a ticket does on its target. */
export function Effect({ ticket }: { ticket: Ticket }) {
  const t = useWords();
  if (!ticket.target) return null;
  const effects: Partial<Record<Post["state"], string>> = t.posts.effects;
  const effect = ticket.post_state && effects[ticket.post_state];
  return (
    <>
      <p className="post">
        {t.review.target(ticket.target)} {ticket.replaces && t.review.replaces(ticket.replaces)}
      </p>
      {ticket.replaces_book && <p className="warning">{t.posts.replacesBook(ticket.replaces_book)}</p>}
      {effect && <p className="warning">{effect}</p>}
    </>
  );
}
