"""Estimates, costs and reviews as sentences."""

from datetime import datetime

from bookgist.cli.terminal import cost, counted, dollars
from bookgist.jobs import ASSUMED_PRICE, Book, Decision, Estimate, Job, PostStatus, ReviewTicket, Status

_POST_STATES = {
    "public": "Published",
    "private": "Private",
    "protected": "Published behind a password",
    "draft": "A draft",
    "pending": "Pending review on the site",
    "scheduled": "Scheduled",
    "trash": "In the trash",
    "unfinished": "A draft that is not yet published",
    "saved": "Published",
    "edited": "Edited since it was published",
    "delivered": "Delivered",
    "missing": "No longer there",
    "unknown": "Unknown",
}
_KEPT_STATUS = "The post is not public, and stays as its owner set it."
_EFFECTS: dict[str | None, str] = {
    "public": "Any edits made to its text on the site are replaced too.",
    **dict.fromkeys(("private", "protected", "draft", "pending", "scheduled"), _KEPT_STATUS),
    "trash": "The post is in the site's trash. Approval makes it public again.",
    "edited": "The file was edited there, and must be moved away first.",
    "unknown": "The target has not said what it holds now.",
}

HIGHLIGHTS = (
    "With no model you get highlights, not a summary: sentences picked from the book, with nothing "
    "explained or joined up. They suit non-fiction, and make a poor report of a novel. "
    "`bookgist init` connects a model."
)


def describe_estimate(expected: Estimate, job: Job) -> str:
    writer = job.record.settings.writer
    chunks = counted(expected.chunks, "chunk")
    if expected.saved_chunks:
        chunks += f", {expected.saved_chunks:,} already read"
    if not expected.calls:
        return f"{chunks}. Everything is saved: no calls."
    tokens = round(expected.input_tokens + expected.output_tokens, -2)
    work = f"{counted(expected.calls, 'call')} and {tokens:,} tokens"
    if writer is None:
        return f"{chunks}. Offline: no calls, no cost. With a model, about {work}.\n{HIGHLIGHTS}"
    price = "price unknown" if expected.cost_micros is None else f"about {dollars(expected.cost_micros)}"
    if expected.price_assumed:
        assumed = f"${ASSUMED_PRICE.input:g} in and ${ASSUMED_PRICE.output:g} out"
        price += f". The model's price is unknown, so {assumed} for a million tokens is assumed"
    return f"{chunks}. About {work} with {writer.model} at {writer.endpoint}: {price}."


def describe_warnings(book: Book, job: Job) -> list[str]:
    lines = [f"Warning: {warning}" for warning in book.warnings]
    if job.record.settings.edits:
        about = ", and its warnings are about the book without them" * bool(book.warnings)
        lines.append(f"The book has your edits{about}. --as-found goes back to what was found.")
    elif book.chapters_in_doubt:
        lines.append(
            "If the chapters are wrong, mend them before you spend: "
            "`bookgist inspect BOOK --write-outline FILE`, edit the file, and add --outline FILE."
        )
    return lines


def describe_usage(found: Status) -> list[str]:
    usage, lines = found.usage, []
    if usage.calls:
        tokens = f"{usage.input_tokens:,} tokens in, {usage.output_tokens:,} out"
        lines.append(f"In all: {counted(usage.calls, 'call')}, {tokens}, {cost(usage)}.")
    if found.reused.calls:
        lines.append(f"Reuse spared this run {counted(found.reused.calls, 'call')} ({cost(found.reused)}).")
    if usage.cached_tokens:
        saving = f", saving {dollars(usage.cache_saved_micros)}" if usage.cache_saved_micros > 0 else ""
        lines.append(f"The endpoint's prefix cache held {usage.cached_tokens:,} input tokens{saving}.")
    if lost := found.uncertain.calls:
        likely = "" if found.uncertain.unpriced_tokens else f" (about {cost(found.uncertain)})"
        lines.append(f"{counted(lost, 'call')} lost in flight may have been billed too{likely}.")
    lines += [
        f"The cost record {key} is damaged, so the total is too low." for key in found.damaged_cost_records
    ]
    return lines


def _verdict(decision: Decision) -> str:
    by, reason = decision.by and f" by {decision.by}", decision.reason and f": {decision.reason.rstrip('.')}"
    return f"{'approved' if decision.approved else 'rejected'}{by or ''}{reason or ''}"


def describe_ticket(ticket: ReviewTicket) -> list[str]:
    if decision := ticket.decision:
        state = _verdict(decision)
    else:
        due = _moment(ticket.due)
        state = (
            f"waits for {ticket.assignee or 'a review'}, {'OVERDUE since' if ticket.overdue else 'due'} {due}"
        )
    lines = [f"Ticket {ticket.id} ({ticket.language}) {'was ' if decision else ''}{state}."]
    if ticket.earlier and not decision:
        lines.append(f"The ticket before it was {_verdict(ticket.earlier)}.")
    if ticket.pending:
        lines.append(f"To carry that out: bookgist review {ticket.job} --ticket {ticket.id} --approve")
    elif not ticket.current and not decision:
        lines.append(f"To read that version: bookgist export {ticket.job} --revision {ticket.revision}")
    if ticket.target and not decision:
        effect = (
            f"replaces the post {ticket.replaces}" if ticket.replaces else f"creates the post {ticket.slug}"
        )
        lines.append(f"Approval {effect} at {ticket.target}.")
        if ticket.replaces_book:
            lines.append(f"That post holds the report of another book: {ticket.replaces_book}.")
        if ticket.post_state in _EFFECTS:
            lines.append(_EFFECTS[ticket.post_state])
    if ticket.gaps and not decision:
        lines.append(f"The report has {counted(ticket.gaps, 'gap')}.")
    return lines


def describe_review(found: Status) -> list[str]:
    lines = describe_ticket(found.ticket) if found.ticket else []
    if found.status == "waiting":
        pinned = f"{found.job} --ticket {found.ticket.id}" if found.ticket else found.job
        lines.append(f"To decide: bookgist review {pinned} --approve, or --reject --reason TEXT")
    for ticket in found.other_tickets:
        lines += describe_ticket(ticket) if ticket.pending or not ticket.decision else []
    return lines + [_describe_post(post, found.revision) for post in found.posts]


def _describe_post(post: PostStatus, current: str) -> str:
    report = "this revision" if post.revision == current else post.revision and f"revision {post.revision}"
    facts = [
        f"the report of {post.other_book}" if post.other_book else report,
        post.earlier_text and "an earlier text",
        post.since and f"sent {_moment(post.since)}",
        post.unanswered and "not answered",
        post.by_person and "confirmed by a person",
        post.checked and f"checked {_moment(post.checked)}",
    ]
    details = ", ".join(fact for fact in facts if fact)
    return f"{_POST_STATES[post.state]}: {post.link or post.target}" + f" ({details})" * bool(details)


def _moment(at: datetime) -> str:
    return f"{at.astimezone():%Y-%m-%d %H:%M}"
