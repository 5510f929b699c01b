// Posts the two forms of test_clients.py, and prints their statuses.
package main

import (
	"bytes"
	"fmt"
	"mime/multipart"
	"net/http"
	"net/url"
	"os"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func main() {
	address, name, text, fileName, path := os.Args[1], os.Args[2], os.Args[3], os.Args[4], os.Args[5]
	var body bytes.Buffer
	writer := multipart.NewWriter(&body)
	must(0, writer.WriteField(name, text))
	must(must(writer.CreateFormFile("file", fileName)).Write(must(os.ReadFile(path))))
	must(0, writer.Close())
	parts := must(http.Post(address, writer.FormDataContentType(), &body))
	fields := must(http.PostForm(address, url.Values{name: {text}}))
	fmt.Printf("[%d,%d]", parts.StatusCode, fields.StatusCode)
}
