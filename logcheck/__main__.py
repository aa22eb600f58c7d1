from logcheck.cli import main

main()
