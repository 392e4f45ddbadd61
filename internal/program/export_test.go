package program

var WithSchema = withSchema
