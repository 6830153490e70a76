package npuzzle_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"strings"

	"github.com/npuzzle/npuzzle"
)

func ExampleParse() {
	fmt.Println(npuzzle.Parse("[[4, 1, 3], [7, 2, 6], [0, 5, 8]]"))
	fmt.Println(npuzzle.Parse("4 1 3 7 2 6 x 5 8"))
	_, err := npuzzle.Parse("4 1 3\n7 2\n0 5 8")
	fmt.Println(err)
	// Output:
	// 4 1 3/7 2 6/0 5 8 <nil>
	// 4 1 3/7 2 6/0 5 8 <nil>
	// invalid board: line 2 has 2 tiles, not 3: "7 2"
}

func ExampleReader() {
	r := npuzzle.NewReader(strings.NewReader("5 3 4 1 0 2\n1 2 3 4 5 o\n1 2 3 4 0 5\n"), 2, 3)
	for {
		g, err := r.Read()
		switch {
		case err == io.EOF:
			return
		case errors.Is(err, npuzzle.ErrInvalidBoard):
			fmt.Println(err)
		case err != nil:
			log.Fatal(err)
		default:
			fmt.Printf("line %d: %v\n", r.Line(), g)
		}
	}
	// Output:
	// line 1: 5 3 4/1 0 2
	// invalid board: line 2, "o" is not a tile
	// line 3: 1 2 3/4 0 5
}

func ExampleNotation() {
	start := npuzzle.MustParse("1 2 3/0 4 5/7 8 6")
	moves, err := npuzzle.ParseMoves("right, right, down") // of the blank
	if err != nil {
		log.Fatal(err)
	}
	for _, n := range []npuzzle.Notation{npuzzle.BlankRuns, npuzzle.TileLetters, npuzzle.TileNumbers} {
		text, err := n.Format(moves, start)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%v: %s\n", n, text)
	}
	// Output:
	// blank-runs: R2D
	// tile: LLU
	// numbers: 4 5 6
}

func ExampleSlide() {
	board := npuzzle.MustParse("1 2 3/0 4 5/7 8 6")
	fmt.Println("the blank can go", npuzzle.LegalMoves(board))
	for _, clicked := range []int{5, 1, 6} {
		after, moves, err := npuzzle.Slide(board, clicked)
		if err != nil {
			fmt.Println(err)
			continue
		}
		board = after
		fmt.Println(moves, board, npuzzle.Solved(board, nil))
	}
	// Output:
	// the blank can go URD
	// RR 1 2 3/4 5 0/7 8 6 false
	// invalid move: tile 1 (row 1, column 1) is not in line with the blank (row 2, column 3)
	// D 1 2 3/4 5 6/7 8 0 true
}

func ExampleScramble() {
	goal, err := npuzzle.Ordered(3, 3)
	if err != nil {
		log.Fatal(err)
	}
	board, err := npuzzle.Scramble(rand.NewPCG(2, 7), goal)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(board, npuzzle.Solvable(board, goal))
	// Output: 3 7 0/8 6 1/2 4 5 true
}

func Example_savedGame() {
	var game struct {
		Start  npuzzle.Grid
		Played npuzzle.Moves
	}
	if err := json.Unmarshal([]byte(`{"Start": "1 2 3/0 4 5/7 8 6", "Played": "RR"}`), &game); err != nil {
		log.Fatal(err)
	}
	game.Played = append(game.Played, npuzzle.Down)
	saved, err := json.Marshal(game)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s\n", saved)
	// Output: {"Start":"1 2 3/0 4 5/7 8 6","Played":"RRD"}
}
