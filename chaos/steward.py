"""What the person who looks after a table does with its plans."""

from chaos.rounds import SUCCESS, Round


def approve_waiting(round: Round) -> None:
    for plan in round.run("status").json()["plans"]:
        if plan["status"] == "pending":
            round.run("approve", plan["id"])


def apply_plan(round: Round, listing: str) -> str:
    """Applies the first plan, if any, that the command `listing` gives. Returns its id."""
    plan = None
    for _ in round.tries():
        if plan:
            (plan,) = round.run("show", plan["id"]).json()["plans"]
        if not plan or plan["status"] in ("failed", "rolled_back", "superseded"):
            plan = next(iter(round.run(listing).json()["plans"]), None)
        if not plan or plan["status"] == "applied":
            break
        if plan["status"] == "pending":
            round.run("approve", plan["id"])
        if round.attempt("apply", plan["id"]).status in SUCCESS:
            break
    return str(plan["id"]) if plan else ""


def roll_back(round: Round, plan: str) -> None:
    for _ in round.tries():
        if round.attempt("rollback", plan).status in SUCCESS:
            return
        if round.run("show", plan).json()["plans"][0]["status"] == "rolled_back":
            return
