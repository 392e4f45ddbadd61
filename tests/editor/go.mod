module github.com/secopslog/blueprint/tests/editor

go 1.26.8
