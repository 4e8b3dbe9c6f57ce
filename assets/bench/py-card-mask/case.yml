hidden_test: python3 -m unittest tests.test_hidden
