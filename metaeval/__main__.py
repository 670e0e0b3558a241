from metaeval.cli import main

main()
