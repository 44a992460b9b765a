"""Estimates, costs and reviews as sentences."""

from bookgist.cli.terminal import cost, counted, dollars
from bookgist.jobs import ASSUMED_PRICE, Book, Decision, Estimate, Job, ReviewTicket, Status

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
        due = f"{ticket.due.astimezone():%Y-%m-%d %H:%M}"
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
    if ticket.gaps and not decision:
        lines.append(f"The report has {counted(ticket.gaps, 'gap')}.")
    return lines


def describe_review(found: Status) -> list[str]:
    lines = describe_ticket(found.ticket) if found.ticket else []
    if found.status == "waiting":
        pinned = f"{found.job} --ticket {found.ticket.id}" if found.ticket else found.job
        lines.append(f"To decide: bookgist review {pinned} --approve, or --reject --reason TEXT")
    elif found.target and found.status in ("completed", "incomplete"):
        lines.append(f"Published: {found.link or found.target}")
    for ticket in found.other_tickets:
        lines += describe_ticket(ticket) if ticket.pending or not ticket.decision else []
    return lines
