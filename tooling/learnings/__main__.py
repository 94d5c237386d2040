from learnings.cli.main import main

main()
