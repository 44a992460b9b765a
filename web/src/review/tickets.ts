import type { Job, Ticket } from "../api/types";

/** The current version's ticket, and then those of other versions. */
export const ticketsOf = (job: Job): Ticket[] => [...(job.ticket ? [job.ticket] : []), ...job.other_tickets];

export const ticketAddress = ({ job, current, revision }: Ticket) =>
  `#/books/${job}${current ? "" : `/v/${revision}`}`;
