"""The agent loop that features/README.md describes: a scripted model on a virtual clock."""

from contextlib import suppress

from behave import step

from toolgate import DeniedError

CHILD_SCRIPT = [{"times": 1, "input": 1000, "seconds": 0, "action": "answer"}]


class CommandError(Exception):
    pass


class Run:
    def __init__(self, policy):
        self.figures = {"turns": 0, "calls": 0, "children": 0, "peak_input": 0, "depth": 0, "refusals": 0}
        self.now = 0
        self.spawns = 0
        self.session = policy.session(clock=lambda: self.now)

    def agent(self, agent, depth, script):
        """Runs one agent to its end, and gives the answer to its `exit`."""
        self.figures["depth"] = max(self.figures["depth"], depth)
        replies = [(row, n) for row in script for n in range(1, int(row["times"]) + 1)]
        for row, n in replies:
            self.now += int(row["seconds"]) * 1000
            usage = {"input_tokens": int(row["input"])}
            if not self.allows(self.session.send({"event": "turn", "agent": agent, **usage})):
                break
            self.figures["turns"] += 1
            self.figures["peak_input"] = max(self.figures["peak_input"], usage["input_tokens"])
            self.session.send({"event": "response", "agent": agent, "usage": usage})

            verb, _, rest = row["action"].replace("{n}", str(n)).partition(" ")
            if verb == "delegate":
                self.delegate(agent, depth, script if rest else CHILD_SCRIPT)
            elif verb != "answer" and self.is_stopped_at(agent, verb, rest):
                break
        return self.session.send({"event": "exit", "agent": agent})

    def delegate(self, agent, depth, script):
        self.spawns += 1
        child = f"agent-{self.spawns}"
        if self.allows(self.session.send({"event": "spawn", "agent": agent, "child": child})):
            self.figures["children"] += 1
            self.agent(child, depth + 1, script)

    def is_stopped_at(self, agent, verb, line):
        @self.session.wrap(agent=agent)
        def bash(command):
            self.figures["calls"] += 1
            if verb == "fail":
                raise CommandError
            return "ok"

        try:
            with suppress(CommandError):
                bash(line)
        except DeniedError as denied:
            self.allows(denied.decision)
            return denied.decision["decision"] == "stop"
        return False

    def allows(self, decision):
        if decision["decision"] != "allow":
            self.figures["refusals"] += 1
            self.figures.setdefault("refusal", decision)
        return decision["decision"] == "allow"


@step("an agent follows the script:")
def follows_script(context):
    def action():
        run = Run(context.world.policy)
        end = run.agent("root", 0, context.table.rows)
        outcome = end.get("stop_reason", "finished")
        return {**run.figures, "outcome": outcome, "minutes": run.now / 60_000, "tokens": end["totals"]["tokens"]}

    context.world.act(action)
