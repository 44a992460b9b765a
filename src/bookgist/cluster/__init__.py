"""Many machines: the store is S3, and Temporal has workers run the jobs. It needs the `cluster` extra.

A client's `runner` reaches Temporal through `temporal`. A `worker` runs each job's `workflow` and its
one `activity`. Both write through `store`, which refuses a process that has lost its `lease`.
"""
