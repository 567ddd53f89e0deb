from id3compile.cli.app import main

main()
