package gate

default allow := false

allow if {
	input.calls < data.max_calls
	input.cost < data.max_cost
	not data.denied[input.tool]
	permitted
}

permitted if data.allowed[input.tool]

permitted if input.args.amount <= data.caps[input.tool]
