package output_test

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/simplifiedchinese"

	"tenon/internal/redact"
	"tenon/internal/runner/output"
)

func TestACharacterOfAnotherEncodingSurvivesASplit(t *testing.T) {
	batches := make(chan string, 10)
	log := output.NewLog(&redact.Secrets{}, func(text string) { batches <- text }).Decoding(func(raw string) string {
		text, _ := simplifiedchinese.GBK.NewDecoder().String(raw)
		return text
	})
	_, _ = log.Write([]byte("one\n\xd6"))
	streamed := []string{<-batches}
	_, _ = log.Write([]byte("\xd0\xce\xc4\n"))
	log.Close()
	streamed = append(streamed, <-batches)
	if want := "one\n中文\n"; log.Text(true) != want || strings.Join(streamed, "") != want {
		t.Errorf("got %q, streamed as %q", log.Text(true), streamed)
	}
}
