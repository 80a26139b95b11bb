# Places a graph's nodes on a grid, and its plates and arrows around them. Each branch of the tree
# has lanes of its own and each plate of the data has columns of its own, so nothing overlaps.

node_radius <- 0.42

# The `nodes` with their `x` and `y`, the `boxes` of the plates, and the `arrows` as paths.
laid_out <- function(graph) {
  nodes <- graph$nodes
  nodes$column <- node_columns(nodes, graph$plates)
  nodes$lane <- node_lanes(nodes)
  boxes <- plate_boxes(nodes, graph$plates)
  y <- -grid_places(nodes$lane, boxes[c("top", "bottom", "pad_top", "pad_bottom")], 1.1)
  # A steep arrow needs a wide gap, to pass between the lanes.
  target <- match(nodes$into, nodes$name)
  rise <- abs(y[nodes$lane] - y[nodes$lane[target]])
  gap <- nodes$column[target] - !nodes$right
  steep <- vapply(seq_len(max(nodes$column) - 1), function(i) max(0, rise[gap %in% i]), 0)
  sides <- boxes[c("left", "right", "pad_left", "pad_right")]
  x <- grid_places(nodes$column, sides, pmax(1.45, 0.65 * steep))
  nodes[c("x", "y")] <- list(x[nodes$column], y[nodes$lane])
  boxes$xmin <- x[boxes$left] - node_radius - boxes$pad_left
  boxes$xmax <- x[boxes$right] + node_radius + boxes$pad_right
  boxes$ymin <- y[boxes$bottom] - node_radius - boxes$pad_bottom
  boxes$ymax <- y[boxes$top] + node_radius + boxes$pad_top
  list(nodes = nodes, boxes = boxes, arrows = arrow_paths(nodes, x))
}

# From 1, on the far left. A node lies beyond its target, and beyond every plate that it is not in.
node_columns <- function(nodes, plates) {
  nesting <- function(own) min(plates$nesting[plates$name %in% own], 3, na.rm = TRUE)
  zone <- vapply(nodes$plates, nesting, 0)
  target <- match(nodes$into, nodes$name)
  distance <- function(i) {
    if (is.na(target[i])) {
      return(0)
    }
    inner <- which(!nodes$right & !nodes$right[i] & zone < zone[i])
    1 + max(vapply(c(target[i], inner), distance, 0))
  }
  columns <- vapply(seq_along(target), distance, 0) * ifelse(nodes$right, 1, -1)
  columns - min(columns) + 1
}

# From 1, at the top. A node shares the lane of the middle one of those that point to it.
node_lanes <- function(nodes) {
  branch <- function(name, right) {
    parents <- nodes$name[nodes$into %in% name & nodes$right == right]
    lanes <- NULL
    for (parent in parents) {
      own <- branch(parent, right)
      lanes <- c(lanes, own - min(own) + max(lanes, 0) + 1)
    }
    middle <- if (length(parents) > 0) lanes[[parents[ceiling(length(parents) / 2)]]] else 0
    c(stats::setNames(0, name), lanes - middle)
  }
  root <- nodes$name[is.na(nodes$into)]
  lanes <- c(branch(root, FALSE), branch(root, TRUE))[nodes$name]
  unname(lanes - min(lanes) + 1)
}

# The grid cells that each box spans, and its padding. A plate is split into several boxes where one
# would take in a stranger.
plate_boxes <- function(nodes, plates) {
  span <- function(members) c(range(nodes$column[members]), range(nodes$lane[members]))
  of_plate <- function(plate, nesting) {
    inside <- vapply(nodes$plates, function(own) plate %in% own, TRUE)
    fits <- function(members) {
      at <- span(members)
      held <- nodes$column %in% at[1]:at[2] & nodes$lane %in% at[3]:at[4]
      all(inside[held]) && length(unique(nodes$right[members])) == 1
    }
    sets <- list()
    for (i in which(inside)) {
      home <- Position(function(members) fits(c(members, i)), sets, nomatch = length(sets) + 1)
      sets[[home]] <- c(unlist(sets[home]), i)
    }
    stack_frames(sets, function(members) {
      at <- if (is.na(nesting)) span(members) else c(span(members)[1:2], range(nodes$lane))
      data.frame(plate, nesting, left = at[1], right = at[2], top = at[3], bottom = at[4])
    })
  }
  padded(stack_frames(plates$name, of_plate, plates$nesting))
}

# A box stands clear of each smaller one that shares an edge with it. Its index goes at the bottom.
padded <- function(boxes) {
  area <- (boxes$right - boxes$left + 1) * (boxes$bottom - boxes$top + 1)
  boxes <- boxes[order(boxes$nesting, area, na.last = FALSE), ]
  steps <- c(left = 0.2, right = 0.2, top = 0.14, bottom = 0.36)
  for (side in names(steps)) {
    pad <- numeric(nrow(boxes))
    for (i in seq_along(pad)) {
      meets <- boxes$left <= boxes$right[i] & boxes$right >= boxes$left[i] &
        boxes$top <= boxes$bottom[i] & boxes$bottom >= boxes$top[i]
      pad[i] <- steps[[side]] + max(pad[meets & boxes[[side]] == boxes[[side]][i]])
    }
    boxes[[paste0("pad_", side)]] <- pad
  }
  boxes
}

# The centre of each lane or column, at least `least` apart and with room for the boxes' padding.
# `edges` has each box's first and last cell, and its padding before and after.
grid_places <- function(cells, edges, least) {
  needed <- function(i) {
    2 * node_radius + 0.3 + max(0, edges[[4]][edges[[2]] == i]) +
      max(0, edges[[3]][edges[[1]] == i + 1])
  }
  cumsum(c(0, pmax(least, vapply(seq_len(max(cells) - 1), needed, 0))))
}

# A matrix of points for each arrow. It keeps to its lane until the column before its target.
arrow_paths <- function(nodes, x) {
  path <- function(from, to) {
    step <- sign(nodes$column[from] - nodes$column[to])
    bend <- if (abs(nodes$column[from] - nodes$column[to]) > 1) x[nodes$column[to] + step]
    points <- cbind(
      c(nodes$x[from], bend, nodes$x[to]),
      c(rep(nodes$y[from], 1 + length(bend)), nodes$y[to])
    )
    inset <- function(end, towards) end + node_radius * direction(end, towards)
    last <- nrow(points)
    ends <- rbind(inset(points[1, ], points[2, ]), inset(points[last, ], points[last - 1, ]))
    rbind(ends[1, ], points[-c(1, last), ], ends[2, ])
  }
  targets <- match(c(nodes$into, nodes$also), nodes$name)
  Map(path, rep(seq_len(nrow(nodes)), 2)[!is.na(targets)], stats::na.omit(targets))
}

direction <- function(from, to) (to - from) / sqrt(sum((to - from)^2))
