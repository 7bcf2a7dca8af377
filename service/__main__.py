from thermogait.service.cli import main

main()
