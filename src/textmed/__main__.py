from textmed.cli import main

main()
