// Command adapter makes oracles of encoding/json. Its argument names the way to decode.
package main

import (
	"bufio"
	"bytes"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"runtime"
)

// A way decodes the input and returns how many values that built, also when it fails.
type way func(input []byte) (built int, err error)

var ways = map[string]way{"unmarshal": unmarshal, "decoder": decoderLoop, "token": tokenLoop}

func valuesIn(tree any) int {
	values := 1
	switch container := tree.(type) {
	case []any:
		for _, item := range container {
			values += valuesIn(item)
		}
	case map[string]any:
		for _, member := range container {
			values += valuesIn(member)
		}
	}
	return values
}

// Decoding can fail and still fill the tree: [1e999,0,0] does.
func builtIn(tree any, err error) int {
	if err != nil && tree == nil {
		return 0
	}
	return valuesIn(tree)
}

func unmarshal(input []byte) (int, error) {
	var tree any
	err := json.Unmarshal(input, &tree)
	return builtIn(tree, err), err
}

func decoderLoop(input []byte) (int, error) {
	decoder := json.NewDecoder(bytes.NewReader(input))
	built := 0
	for {
		var tree any
		err := decoder.Decode(&tree)
		built += builtIn(tree, err)
		if errors.Is(err, io.EOF) {
			return built, nil
		}
		if err != nil {
			return built, err
		}
	}
}

func tokenLoop(input []byte) (int, error) {
	decoder := json.NewDecoder(bytes.NewReader(input))
	built := 0
	// Token returns names and strings alike, so the open containers have to tell them apart.
	var open []json.Delim
	nameIsNext := false
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) && len(open) == 0 {
			return built, nil
		}
		if err != nil {
			return built, err
		}
		switch {
		case token == json.Delim('['), token == json.Delim('{'):
			built++
			open = append(open, token.(json.Delim))
		case token == json.Delim(']'), token == json.Delim('}'):
			open = open[:len(open)-1]
		case nameIsNext:
			nameIsNext = false
			continue
		default:
			built++
		}
		nameIsNext = len(open) > 0 && open[len(open)-1] == '{'
	}
}

func main() {
	decode := ways[os.Args[1]]
	fmt.Println(runtime.Version())
	lines := bufio.NewReaderSize(os.Stdin, 1<<16)
	for {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			return
		}
		length, err := hex.Decode(line, bytes.TrimSpace(line))
		if err != nil {
			log.Fatal(err)
		}
		if built, err := decode(line[:length]); err == nil {
			fmt.Println("ok", built)
		} else {
			fmt.Println("rejected", built)
		}
	}
}
