module github.com/secopslog/blueprint/tests/editor

go 1.26.8

require github.com/secopslog/blueprint v0.0.0

replace github.com/secopslog/blueprint => ../..
