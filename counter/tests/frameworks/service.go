// What net/http builds. services.rs has the protocol.
package main

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
)

// Values and levels.
type size [2]int

func (s *size) add(other size) {
	s[0] += other[0]
	s[1] = max(s[1], other[1])
}

// What a stream of documents yields before its first error.
func decoded(text string, contentType string) (built size) {
	if name, _, _ := strings.Cut(contentType, ";"); strings.Contains(name, "ndjson") {
		for _, line := range strings.Split(text, "\n") {
			built.add(decoded(line, ""))
		}
		return built
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	for {
		var value any
		if decoder.Decode(&value) != nil {
			return built
		}
		built.add(tree(value))
	}
}

func tree(value any) (built size) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			built.add(tree(item))
		}
	case map[string]any:
		for _, item := range value {
			built.add(tree(item))
		}
	default:
		return size{1, 0}
	}
	return size{built[0] + 1, built[1] + 1}
}

func field(text string, contentType string) size {
	built := decoded(text, contentType)
	return size{max(built[0], 1), built[1]}
}

func form(request *http.Request) (built size) {
	_ = request.ParseMultipartForm(1 << 20)
	for _, values := range request.PostForm {
		for _, value := range values {
			built.add(field(value, ""))
		}
	}
	return built
}

func parts(request *http.Request) (built size) {
	reader, err := request.MultipartReader()
	for err == nil {
		part, err := reader.NextPart()
		if err != nil {
			break
		}
		text, _ := io.ReadAll(part)
		built.add(field(string(text), part.Header.Get("Content-Type")))
	}
	return built
}

func main() {
	fmt.Println("ready")
	input, output := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	for {
		var fields struct {
			Headers [][2]string
			Body    string
		}
		if input.Decode(&fields) != nil {
			return
		}
		body, _ := hex.DecodeString(fields.Body)
		header := http.Header{}
		for _, pair := range fields.Headers {
			var latin1 []byte
			for _, character := range pair[1] {
				latin1 = append(latin1, byte(character))
			}
			header.Add(pair[0], string(latin1))
		}
		request := func() *http.Request {
			request, _ := http.NewRequest("POST", "/", bytes.NewReader(body))
			request.Header = header
			return request
		}
		built := map[string]size{
			"go/form":  form(request()),
			"go/parts": parts(request()),
			"go/body":  decoded(string(body), header.Get("Content-Type")),
		}
		_ = output.Encode(map[string]any{"built": built})
	}
}
