package main

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
)

// Eino leaves decoding and checking to its caller. Pointers tell a missing field from a zero.
type answer interface{ valid() bool }

type triage struct {
	Ticket   *string  `json:"ticket"`
	Priority string   `json:"priority"`
	Refund   *float64 `json:"refund"`
	Escalate *bool    `json:"escalate"`
	Tags     []string `json:"tags"`
	Customer struct {
		Name   *string `json:"name"`
		Email  *string `json:"email"`
		Orders *uint64 `json:"orders"`
	} `json:"customer"`
}

func (t *triage) valid() bool {
	return t.Ticket != nil && slices.Contains([]string{"low", "normal", "high"}, t.Priority) &&
		t.Refund != nil && *t.Refund >= 0 && t.Escalate != nil && t.Tags != nil &&
		t.Customer.Name != nil && t.Customer.Email != nil && t.Customer.Orders != nil
}

type record struct {
	ID      *uint64  `json:"id"`
	Name    string   `json:"name"`
	Kind    string   `json:"kind"`
	Price   *float64 `json:"price"`
	InStock *bool    `json:"inStock"`
	Tags    []string `json:"tags"`
	Note    *string  `json:"note"`
}

func (r record) faulty() bool {
	return r.ID == nil || r.Name == "" || r.Price == nil || *r.Price < 0 || r.InStock == nil ||
		r.Tags == nil || r.Note == nil ||
		!slices.Contains([]string{"book", "garden", "kitchen", "toy"}, r.Kind)
}

type catalogue struct {
	Ticket  *string  `json:"ticket"`
	Records []record `json:"records"`
}

func (c *catalogue) valid() bool {
	return c.Ticket != nil && c.Records != nil && !slices.ContainsFunc(c.Records, record.faulty)
}

func decode(shape, text string) (answer, error) {
	var value answer = &catalogue{}
	if shape == "triage" {
		value = &triage{}
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(value); err != nil {
		return nil, err
	}
	if !value.valid() {
		return nil, errors.New("the answer breaks the schema")
	}
	return value, nil
}
