// Eino as a peer: eino SPEC ROWS CONCURRENCY. The model, the agent and its tools are built once.
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"log"
	"net/http"
	"os"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/cloudwego/eino-ext/components/model/openai"
	"github.com/cloudwego/eino/components/tool/utils"
	"github.com/cloudwego/eino/flow/agent/react"
	"github.com/cloudwego/eino/schema"
	"github.com/eino-contrib/jsonschema"
)

type object = map[string]any

type peer struct {
	BaseURL, Model, System, Shape, ToolText string
	Schema                                  *jsonschema.Schema
	Tools                                   []struct {
		Name, Description string
		Parameters        *jsonschema.Schema
	}
	MaxSteps int
	Stream   bool

	model *openai.ChatModel
	agent *react.Agent // nil without tools
}

type arguments struct {
	ID    string `json:"id"`
	Limit int    `json:"limit"`
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func (p *peer) build(ctx context.Context, concurrency int) {
	p.model = must(openai.NewChatModel(ctx, &openai.ChatModelConfig{
		BaseURL: p.BaseURL, APIKey: "bench", Model: p.Model,
		// Go keeps only two idle connections unless it is told otherwise.
		HTTPClient: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: concurrency}},
		ResponseFormat: &openai.ChatCompletionResponseFormat{
			Type:       openai.ChatCompletionResponseFormatTypeJSONSchema,
			JSONSchema: &openai.ChatCompletionResponseFormatJSONSchema{Name: "answer", JSONSchema: p.Schema},
		},
	}))
	if len(p.Tools) == 0 {
		return
	}
	lookup := func(_ context.Context, a arguments) (object, error) {
		return object{"value": object{"id": a.ID, "text": p.ToolText}}, nil
	}
	// A turn is two steps of the graph: the model, then its tools.
	config := &react.AgentConfig{ToolCallingModel: p.model, MaxStep: 2 * p.MaxSteps}
	for _, t := range p.Tools {
		info := &schema.ToolInfo{Name: t.Name, Desc: t.Description, ParamsOneOf: schema.NewParamsOneOfByJSONSchema(t.Parameters)}
		config.ToolsConfig.Tools = append(config.ToolsConfig.Tools, utils.NewTool(info, lookup))
	}
	p.agent = must(react.NewAgent(ctx, config))
}

// stream returns the text, and how many pieces it came in. Eino has no partial objects.
func (p *peer) stream(ctx context.Context, messages []*schema.Message) (string, int, error) {
	reader, err := p.model.Stream(ctx, messages)
	if err != nil {
		return "", 0, err
	}
	defer reader.Close()
	var text strings.Builder
	for pieces := 0; ; pieces++ {
		piece, err := reader.Recv()
		if err == io.EOF {
			return text.String(), pieces, nil
		} else if err != nil {
			return "", 0, err
		}
		text.WriteString(piece.Content)
	}
}

func (p *peer) run(ctx context.Context, line []byte) (object, error) {
	var row struct{ Ticket string }
	err := json.Unmarshal(line, &row)
	if err != nil {
		return nil, err
	}
	messages := []*schema.Message{schema.SystemMessage(p.System), schema.UserMessage(row.Ticket)}
	reply, pieces := &schema.Message{}, 0
	switch {
	case p.Stream:
		reply.Content, pieces, err = p.stream(ctx, messages)
	case p.agent != nil:
		reply, err = p.agent.Generate(ctx, messages)
	default:
		reply, err = p.model.Generate(ctx, messages)
	}
	if err != nil {
		return nil, err
	}
	value, err := decode(p.Shape, reply.Content)
	return object{"answer": value, "partials": pieces}, err
}

func main() {
	ctx, p, concurrency := context.Background(), &peer{}, must(strconv.Atoi(os.Args[3]))
	must(p, json.Unmarshal(must(os.ReadFile(os.Args[1])), p)).build(ctx, concurrency)
	rows := bytes.Split(bytes.TrimSpace(must(os.ReadFile(os.Args[2]))), []byte("\n"))

	var next atomic.Int64
	var workers sync.WaitGroup
	for range concurrency {
		workers.Add(1)
		go func() {
			defer workers.Done()
			for row := next.Add(1); row <= int64(len(rows)); row = next.Add(1) {
				outputs, err := p.run(ctx, rows[row-1])
				ending := object{"row": row, "status": "success", "outputs": outputs}
				if err != nil {
					ending = object{"row": row, "status": "error", "error": err.Error()}
				}
				must(os.Stdout.Write(append(must(json.Marshal(ending)), '\n')))
			}
		}()
	}
	workers.Wait()
}
