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
	"reflect"
	"runtime"
	"sort"
	"strconv"
	"strings"
)

// A way decodes the input and returns how many values that built, also when it fails.
type way func(input []byte) (built int, tree any, err error)

var ways = map[string]way{
	"unmarshal":   unmarshal,
	"struct":      intoStruct,
	"decoder":     decoderLoop,
	"token":       tokenLoop,
	"decode-once": decodeOnce,
	"int":         intoField[int32],
	"string":      intoField[string],
}

// reportCoverage is replaced in a build with coverage.go.
var reportCoverage = func(answers *bufio.Writer, inputBytes int) {}

// absent stands where there is no tree, since nil is JSON's null.
type absent struct{}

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

func unmarshal(input []byte) (int, any, error) {
	var tree any
	err := json.Unmarshal(input, &tree)
	return builtIn(tree, err), tree, err
}

func intoStruct(input []byte) (int, any, error) {
	target := struct {
		V any `json:"v"`
	}{absent{}}
	err := json.Unmarshal(input, &target)
	tree := map[string]any{}
	if _, isAbsent := target.V.(absent); !isAbsent {
		tree["v"] = target.V
	} else if err != nil {
		return 0, nil, err
	}
	return valuesIn(tree), tree, err
}

// typeOf makes the type that a service would declare. In fields, nil stands for any value.
func typeOf(fields any) reflect.Type {
	switch shape := fields.(type) {
	case string:
		return reflect.TypeOf(map[string]any{"string": "", "bool": false, "int64": int64(0), "float64": 0.0}[shape])
	case []any:
		return reflect.SliceOf(typeOf(shape[0]))
	case map[string]any:
		var declared []reflect.StructField
		for index, name := range sortedNames(shape) {
			tag := reflect.StructTag(fmt.Sprintf("json:%q", name))
			declared = append(declared, reflect.StructField{Name: fmt.Sprint("F", index), Type: typeOf(shape[name]), Tag: tag})
		}
		return reflect.StructOf(declared)
	}
	return reflect.TypeOf((*any)(nil)).Elem()
}

func treeOf(value reflect.Value) any {
	switch value.Kind() {
	case reflect.Slice:
		items := make([]any, value.Len())
		for index := range items {
			items[index] = treeOf(value.Index(index))
		}
		return items
	case reflect.Struct:
		members := map[string]any{}
		for index := 0; index < value.NumField(); index++ {
			if field := value.Field(index); !field.IsZero() {
				members[value.Type().Field(index).Tag.Get("json")] = treeOf(field)
			}
		}
		return members
	}
	return value.Interface()
}

func intoFields(description string) way {
	var fields any
	if err := json.Unmarshal([]byte(description), &fields); err != nil {
		log.Fatal(err)
	}
	declared := typeOf(fields)
	return func(input []byte) (int, any, error) {
		target := reflect.New(declared)
		err := json.Unmarshal(input, target.Interface())
		tree := treeOf(target.Elem())
		return valuesIn(tree), tree, err
	}
}

func intoField[T any](input []byte) (int, any, error) {
	var unset, set struct {
		V *T `json:"v"`
	}
	set.V = new(T)
	if err := json.Unmarshal(input, &unset); err != nil {
		return 0, nil, err
	}
	err := json.Unmarshal(input, &set)
	tree := map[string]any{}
	if unset.V != nil {
		tree["v"] = *unset.V
	} else if set.V == nil {
		// Only null takes a pointer away.
		tree["v"] = nil
	}
	return valuesIn(tree), tree, err
}

func decodeOnce(input []byte) (int, any, error) {
	var tree any
	err := json.NewDecoder(bytes.NewReader(input)).Decode(&tree)
	return builtIn(tree, err), tree, err
}

func decoderLoop(input []byte) (int, any, error) {
	decoder := json.NewDecoder(bytes.NewReader(input))
	built := 0
	for {
		var tree any
		err := decoder.Decode(&tree)
		built += builtIn(tree, err)
		if errors.Is(err, io.EOF) {
			return built, absent{}, nil
		}
		if err != nil {
			return built, absent{}, err
		}
	}
}

func tokenLoop(input []byte) (int, any, error) {
	decoder := json.NewDecoder(bytes.NewReader(input))
	built := 0
	// Token returns names and strings alike, so the open containers have to tell them apart.
	var open []json.Delim
	nameIsNext := false
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) && len(open) == 0 {
			return built, absent{}, nil
		}
		if err != nil {
			return built, absent{}, err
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

func writeString(text *bytes.Buffer, value string) {
	text.WriteByte('"')
	for _, char := range []byte(value) {
		switch {
		case char < ' ':
			fmt.Fprintf(text, `\u%04x`, char)
		case char == '"', char == '\\':
			text.Write([]byte{'\\', char})
		default:
			text.WriteByte(char)
		}
	}
	text.WriteByte('"')
}

// A map's order is random, and an answer has to be repeatable.
func sortedNames(members map[string]any) []string {
	names := make([]string, 0, len(members))
	for name := range members {
		names = append(names, name)
	}
	sort.Strings(names)
	return names
}

func writeTree(text *bytes.Buffer, tree any) {
	switch value := tree.(type) {
	case []any:
		text.WriteByte('[')
		for index, item := range value {
			if index > 0 {
				text.WriteByte(',')
			}
			writeTree(text, item)
		}
		text.WriteByte(']')
	case map[string]any:
		text.WriteByte('{')
		for index, name := range sortedNames(value) {
			if index > 0 {
				text.WriteByte(',')
			}
			writeString(text, name)
			text.WriteByte(':')
			writeTree(text, value[name])
		}
		text.WriteByte('}')
	case string:
		writeString(text, value)
	case float64:
		digits := strconv.FormatFloat(value, 'g', -1, 64)
		text.WriteString(digits)
		if !strings.ContainsAny(digits, ".e") {
			text.WriteString(".0")
		}
	case int32, int64:
		fmt.Fprint(text, value)
	case bool:
		text.WriteString(strconv.FormatBool(value))
	case nil:
		text.WriteString("null")
	}
}

// flushingStdin sends the answers so far before each read, which may wait.
type flushingStdin struct{ answers *bufio.Writer }

func (stdin flushingStdin) Read(block []byte) (int, error) {
	if err := stdin.answers.Flush(); err != nil {
		return 0, err
	}
	return os.Stdin.Read(block)
}

func main() {
	decode := ways[os.Args[1]]
	if fields := os.Getenv("JSONTALLY_FIELDS"); fields != "" {
		decode = intoFields(fields)
	}
	wantsValues := os.Getenv("JSONTALLY_VALUES") == "1"
	// The collector would otherwise wake a thread on every core.
	runtime.GOMAXPROCS(1)
	answers := bufio.NewWriterSize(os.Stdout, 1<<16)
	fmt.Fprintln(answers, runtime.Version())
	lines := bufio.NewReaderSize(flushingStdin{answers}, 1<<16)
	for {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			return
		}
		length, err := hex.Decode(line, bytes.TrimSpace(line))
		if err != nil {
			log.Fatal(err)
		}
		built, tree, err := decode(line[:length])
		reportCoverage(answers, length)
		_, isAbsent := tree.(absent)
		switch {
		case err != nil:
			fmt.Fprintln(answers, "rejected", built)
		case isAbsent || !wantsValues:
			fmt.Fprintln(answers, "ok", built)
		default:
			var text bytes.Buffer
			writeTree(&text, tree)
			fmt.Fprintf(answers, "ok %d %x\n", built, text.Bytes())
		}
	}
}
