deny: [run(make)]
