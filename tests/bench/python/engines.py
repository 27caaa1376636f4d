"""Each engine as a Python program would use it. Given the rules in its own terms, it gives a function that decides."""

import itertools
import json


def toolgate_handle(policy):
    """A `call` event on a live session, with the safeguards on."""
    return _toolgate_events(policy, "handle")


def toolgate_send(policy):
    return _toolgate_events(policy, "send")


def _toolgate_events(policy, method):
    from toolgate import load_policy

    send, serial = getattr(load_policy(policy).session(), method), itertools.count()
    call = {"event": "call"}
    return lambda tool, args: (
        send({**call, "id": f"call_{next(serial)}", "tool": tool, "args": args})["decision"] == "allow"
    )


def toolgate_wrap(policy):
    """A whole call of a wrapped function: its decision, and its result or the refusal of its ask."""
    import functools

    from toolgate import DeniedError, load_policy

    # The rounds repeat their requests, which must not be taken for a loop, so each result differs.
    session, serial = load_policy(policy).session(), itertools.count()
    wrapped = functools.cache(lambda tool: session.wrap(tool, lambda order, amount: next(serial)))

    def decide(tool, args):
        try:
            wrapped(tool)(**args)
        except DeniedError:
            return False
        return True

    return decide


def pycasbin(rules):
    import casbin

    return _casbin(casbin.Enforcer, casbin.Model(), rules)


def pycasbin_fast(rules):
    """Its enforcer that looks rules up by the tool's name, and keeps them in no order."""
    import casbin
    from casbin.model import FastModel

    model = rules["model"].replace(
        "priority(p.eft) || deny", "some(where (p.eft == allow)) && !some(where (p.eft == deny))"
    )
    # It needs two keys.
    model = model.replace("= tool,", "= agent, tool,")
    keyed = {"model": model, "rules": [["root", *rule] for rule in rules["rules"]]}
    return _casbin(lambda it: casbin.FastEnforcer(it, cache_key_order=[0, 1]), FastModel([0, 1]), keyed, "root")


def _casbin(enforcer_of, model, rules, *first):
    # Its rules hold only text.
    model.load_model_from_text(rules["model"].replace("p.cap", "float(p.cap)"))
    enforcer, calls = enforcer_of(model), itertools.count()
    enforcer.add_function("float", float)
    enforcer.add_policies(rules["rules"])
    return lambda tool, args: enforcer.enforce(*first, tool, args["amount"], next(calls), 0)


def cedarpy(rules):
    """Its policies and entities are parsed beforehand."""
    from cedarpy import Entities, PolicySet, is_authorized

    policies, entities = PolicySet.from_str(rules["policies"]), Entities.from_json_str(json.dumps(rules["entities"]))
    asker = {"principal": {"type": "Agent", "id": "root"}, "action": {"type": "Action", "id": "call"}}
    calls = itertools.count()

    def decide(tool, args):
        request = {
            **asker,
            "resource": {"type": "Tool", "id": tool},
            "context": {**args, "calls": next(calls), "cost": 0},
        }
        return is_authorized(request, policies, entities).allowed

    return decide
