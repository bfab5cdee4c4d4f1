"""`sqlmesh run` as on the given day, which its command line cannot be told."""

import sys

from sqlmesh import Context

if __name__ == "__main__":
    sys.exit(Context().run(execution_time=sys.argv[1], skip_janitor=True).is_failure)
