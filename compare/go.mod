module github.com/npuzzle/npuzzle/compare

go 1.26.0

require (
	github.com/npuzzle/npuzzle v0.0.0
	gonum.org/v1/gonum v0.17.0
)

require (
	golang.org/x/sync v0.25.0 // indirect
	golang.org/x/text v0.44.0 // indirect
)

replace github.com/npuzzle/npuzzle => ../
