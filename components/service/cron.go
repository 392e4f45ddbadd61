package service

import (
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/secopslog/blueprint/components/kit"
)

const scheduleHint = "write it like rate(1 hour) or cron(30 2 * * ? *)"

var (
	scheduleForm = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(rate|cron)\((.*)\)$`) })
	rateForm     = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[1-9]\d* (minute|hour|day)s?$`) })
)

func checkSchedule(in kit.Value) {
	schedule := in.Field("schedule")
	for _, other := range []string{"port", "public", "scaling", "migrate", "healthCheck"} {
		if in.Field(other).Given() {
			in.Field(other).Fail(kit.RuleConflictingInputs, "applies only to long-running services, so it cannot be combined with schedule", "remove one of them")
		}
	}
	text, known := schedule.Text()
	if !known {
		return
	}
	switch form := scheduleForm().FindStringSubmatch(text); {
	case form == nil:
		schedule.Fail(kit.RuleInputValue, "is neither rate(...) nor cron(...)", scheduleHint)
	case form[1] == "rate" && !rateForm().MatchString(form[2]):
		schedule.Fail(kit.RuleInputValue, "is not a whole number of minutes, hours or days", scheduleHint)
	case form[1] == "cron":
		if fault := cronFault(strings.Fields(form[2])); fault != "" {
			schedule.Fail(kit.RuleInputValue, fault, "give minute, hour, day of the month, month, day of the week and year, as in cron(30 2 * * ? *)")
		}
	}
}

// cronFault judges the number of fields, their numbers and the days. The finer forms, such as 3#2, are left to AWS.
func cronFault(fields []string) string {
	bounds := []struct {
		name        string
		least, most int
	}{{"minute", 0, 59}, {"hour", 0, 23}, {"day of the month", 1, 31}, {"month", 1, 12}, {"day of the week", 1, 7}, {"year", 1970, 2199}}
	if len(fields) != len(bounds) {
		return "has " + strconv.Itoa(len(fields)) + " fields, but AWS takes 6"
	}
	if (fields[2] == "?") == (fields[4] == "?") {
		return "needs ? as either the day of the month or the day of the week, but not both"
	}
	for i, field := range fields {
		for item := range strings.SplitSeq(field, ",") {
			span, _, _ := strings.Cut(item, "/")
			for end := range strings.SplitSeq(span, "-") {
				if n, err := strconv.Atoi(end); err == nil && span[0] != 'L' && (n < bounds[i].least || n > bounds[i].most) {
					return "has the " + bounds[i].name + " " + end + ", which is outside the range " + strconv.Itoa(bounds[i].least) + " to " + strconv.Itoa(bounds[i].most)
				}
			}
		}
	}
	return ""
}
