from whogets.cli import main

main()
