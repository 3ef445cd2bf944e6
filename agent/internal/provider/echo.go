package provider

import (
	"encoding/json"

	"tenon/agent/internal/model"
)

// setEcho stores in a reply what this model wants back with it.
func (e endpoint) setEcho(reply *model.Reply, value any) error {
	data, err := json.Marshal(value)
	reply.Echo = &model.Echo{Model: e.identity, Data: data}
	return err
}

// readEcho decodes a message's echo, unless another model wrote it: that one's signatures would be refused.
func (e endpoint) readEcho(message model.Message, value any) bool {
	return message.Echo != nil && message.Echo.Model == e.identity && json.Unmarshal(message.Echo.Data, value) == nil
}
