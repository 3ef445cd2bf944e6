package loop

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"tenon/agent/internal/model"
	"tenon/agent/internal/plan"
	"tenon/agent/internal/prompt"
	"tenon/internal/api"
	"tenon/tools"
)

// stepReport is the most bytes of a step's result that the model, or a question to the person, gets.
const stepReport = 2000

// propose puts the model's plan to the person. Tenon runs exact steps itself, and the model carries out prose.
func (t *turn) propose(ctx context.Context, answer string) *ending {
	steps, err := plan.Extract(answer)
	switch {
	case err != nil && t.sendBack(prompt.BadPlan, err):
		t.notice("The model's plan can't be read, so it is trying again: " + err.Error())
		return nil
	case err != nil:
		return end(api.Failed, "The model's plan can't be read, so nothing was run: %v.", err)
	case strings.TrimSpace(answer) == "":
		return end(api.Failed, "The model proposed no plan.")
	case steps != nil:
		ended := t.runPlan(ctx, steps, t.seen())
		if ended.status != api.Completed {
			return ended
		}
		return t.finish(ctx, ended.message)
	}
	const reason = "The model will carry out this plan. Its edits are staged for your review."
	if ended := t.approve(ctx, strings.TrimSpace(answer), reason); ended != nil {
		return ended
	}
	t.tell(prompt.Approved.String())
	return nil
}

// approve asks about a plan, and ends the turn unless the person accepts it.
func (t *turn) approve(ctx context.Context, summary, reason string) *ending {
	if !t.Tools.Ask(ctx, tools.Question{TaskID: t.ID, Kind: tools.PlanQuestion, Summary: summary, Reason: reason}) {
		if ctx.Err() != nil {
			return end(api.Cancelled, "None of the plan was run.")
		}
		t.tell(prompt.Declined.String())
		return end(api.Cancelled, "The plan was declined, and none of it was run.")
	}
	t.planning = false
	return nil
}

// runPlan runs steps in order after one approval. seen is set when a model wrote them.
func (t *turn) runPlan(ctx context.Context, steps []plan.Step, seen *tools.Seen) *ending {
	const reason = "These steps run in order, and their commands won't ask again. Edits are staged for your review."
	if ended := t.approve(ctx, plan.Describe(steps), reason); ended != nil {
		return ended
	}
	var reports []string
	defer func() { t.tell(prompt.PlanRan.With(reports)) }()
	succeeded := 0
	for i, step := range steps {
		result := t.runStep(ctx, fmt.Sprintf("turn%d-step%d", t.Log.Transcript().Turn, i+1), step, seen)
		outcome := "succeeded"
		if result.OK() {
			succeeded++
		} else {
			outcome = "failed"
		}
		report := fmt.Sprintf("Step %d of %d %s. %s\n%s", i+1, len(steps), outcome, step, clip(result.Text, stepReport))
		reports = append(reports, report)
		if ctx.Err() == nil && (result.OK() || t.goOn(ctx, report, len(steps)-i-1)) {
			continue
		}
		status := api.Failed
		if ctx.Err() != nil {
			status = api.Cancelled
		}
		return end(status, "Stopped at step %d (%s). %d of %d steps succeeded.", i+1, step.Tool, succeeded, len(steps))
	}
	return end(api.Completed, "%d of %d steps succeeded.", succeeded, len(steps))
}

func (t *turn) goOn(ctx context.Context, report string, left int) bool {
	reason := fmt.Sprintf("Go on with the %d step(s) left?", left)
	if left == 0 {
		reason = "It was the last step. Count the plan as complete anyway?"
	}
	return t.Tools.Ask(ctx, tools.Question{TaskID: t.ID, Kind: tools.ContinueQuestion, Summary: report, Reason: reason})
}

func (t *turn) runStep(ctx context.Context, id string, step plan.Step, seen *tools.Seen) tools.Result {
	call, err := t.bind(model.Call{ID: id, Name: step.Tool, Arguments: string(step.Arguments)})
	t.Emit(t.callEvent(call))
	// The model wrote every step before any ran, and hears only a part of each result: a step's view shows it nothing.
	if seen != nil && t.reads(call) {
		seen = new(tools.Seen)
	}
	var result tools.Result
	if err != nil {
		result = tools.Fail(err)
	} else {
		result = t.dispatch(ctx, call, tools.Call{Approved: true, Seen: seen})
	}
	t.Emit(resultEvent(call, result))
	if argumentsOf(call)["background"] == true {
		var started struct{ JobID string }
		data, _ := json.Marshal(result.Data) // data is made for the wire
		_ = json.Unmarshal(data, &started)   // a job that didn't start has no id
		t.latestJob = started.JobID
	}
	return result
}

// bind fills in what a plan can't know beforehand: a script's command, and the id of a job that it started.
func (t *turn) bind(call model.Call) (model.Call, error) {
	arguments := argumentsOf(call)
	switch {
	case call.Name == plan.RunScript:
		name, _ := arguments["name"].(string)
		command, err := t.Tools.ScriptCommand(t.Changeset.View(), name)
		if err != nil {
			return call, err
		}
		call.Name, arguments = "bash", map[string]any{"command": command}
	case call.Name == "job" && arguments["id"] == plan.LatestJob && t.latestJob != "":
		arguments["id"] = t.latestJob
	default:
		return call, nil
	}
	encoded, err := json.Marshal(arguments)
	call.Arguments = string(encoded)
	return call, err
}

func argumentsOf(call model.Call) (arguments map[string]any) {
	_ = json.Unmarshal(call.Object(), &arguments) // it is always an object
	return arguments
}
