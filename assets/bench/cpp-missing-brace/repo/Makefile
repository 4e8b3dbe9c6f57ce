.PHONY: test
test:
	mkdir -p build
	g++ -Iinclude src/*.cpp tests/thermostat_test.cpp -o build/thermostat_test
	build/thermostat_test
