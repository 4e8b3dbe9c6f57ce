hidden_test: g++ -Iinclude src/*.cpp tests/hidden_test.cpp -o hidden_test && ./hidden_test
test_command: make test
