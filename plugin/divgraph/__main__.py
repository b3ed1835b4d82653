from divgraph.cli import main

main()
