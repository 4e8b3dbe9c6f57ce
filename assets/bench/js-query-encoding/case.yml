hidden_test: node test/hidden.test.js
