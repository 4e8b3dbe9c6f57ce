hidden_test: g++ -Iinclude tests/hidden_test.cpp -o hidden_test && ./hidden_test
