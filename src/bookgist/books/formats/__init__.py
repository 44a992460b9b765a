"""One reader for each format that is text or markup. Each gives a BookDraft."""
