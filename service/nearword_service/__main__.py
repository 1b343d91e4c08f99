from nearword_service.main import main

main()
