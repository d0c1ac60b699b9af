"""What each setting of training means, for whoever points at it."""

SETTINGS = {
    "epoch": "One epoch is one pass through all training points. This counts the epochs so far.",
    "speed": "How fast training is shown. It doesn't change what the network learns. Keys: [ and ]",
    "learning_rate": "γ (gamma) sets the size of each update of the weights. If it is too small, "
    "learning is slow. If it is too large, the loss jumps or grows. Choose a value, or type one.",
    "optimizer": "The rule that turns the gradient into an update of the weights.",
    "batch_size": "The batch size: how many training points each update uses. Small batches give "
    "quick, noisy updates. Choose a number, or type one.",
    "loss": "ℓ measures how wrong the output is for one point. Training makes its mean small.",
    "seed": "This number fixes the random choices in training, such as the starting weights. "
    "The same seed gives the same run.",
    "initialization": "How the weights are chosen before training starts.",
    "schedule": "A schedule lowers the learning rate γ during training, so that the last updates "
    "are small and careful.",
    "schedule_epochs": "The number of epochs in one span of the schedule. With “Halve after each "
    "span” and 100, γ is halved at epoch 100, again at 200, and so on.",
    "l1": "λ₁ (lambda): training adds λ₁ times the sum of all |w| to the loss. This pushes many "
    "weights to 0. Try 0.001. With 0, there is no penalty.",
    "l2": "λ₂ (lambda): training adds λ₂ times the sum of all w² to the loss. This keeps the "
    "weights small, which reduces overfitting. Try 0.001. With 0, there is no penalty.",
    "augment": "Training changes each drawing a little, in a new way each time. This helps the "
    "network to read other handwriting.",
    "augment_photos": "Training moves each picture a little, and mirrors some. This reduces "
    "overfitting. Don't use it for digits or letters.",
    "balance": "A mistake on a rare class adds more to the loss, so that every class counts the "
    "same in total.",
    "stop_epoch": "Training stops after this many epochs. Leave it empty to go on.",
    "stop_loss": "Training stops when the training loss is this low. Leave it empty to go on.",
    "patience": "Early stopping: training stops when the validation loss has not improved for "
    "this many epochs, and goes back to the best weights. If there is no validation set, nnviz "
    "takes 20% of the training set for it.",
    "hide_test": "Hides the scores on the test set, so that they can't affect your choices. "
    "Reveal them when your network is final.",
    "size": "How many data points there are, for training and testing together.",
    "context": "How many characters the network can read to predict the next one.",
    "noise": "How far the points are moved at random, as a standard deviation. More noise makes "
    "the task harder.",
    "test_fraction": "The share of the points in the test set: 0.2 means 20%. The network never "
    "trains on them, so they show how well it does on new data.",
    "data_seed": "This number fixes the random choices in the data, such as which points are for "
    "testing.",
    "validation": "The share of the training points that becomes the validation set: 0.2 means "
    "20%. The network doesn't train on them. Use them to compare settings.",
    "reconstruct": "The network learns to rebuild its own input. A narrow hidden layer makes it "
    "describe each point with a few numbers.",
    "denoise": "The network learns to find the noise that was added to a point. Then it can turn "
    "pure noise into new points.",
    "scaling": "From each input, subtract its mean, and divide by its standard deviation. "
    "Training works better when all inputs have a similar size.",
}
CHOICES = {
    "optimizer": {
        "sgd": "Moves each weight against its gradient: w ← w − γ · gradient. With small batches "
        "it is called stochastic gradient descent (SGD).",
        "momentum": "Keeps 90% of the last update, like a ball that rolls downhill.",
        "adagrad": "A weight that has had large gradients gets smaller updates. "
        "The updates shrink over time.",
        "rmsprop": "Like AdaGrad, but it slowly forgets old gradients, so learning goes on.",
        "adam": "Combines Momentum and RMSProp. It is a good first choice.",
    },
    "loss": {
        "cross_entropy": "For classes. It is small when the right class gets a high probability.",
        "squared": "(f(x) − y)²: the usual loss for predicting numbers. Large errors count a lot.",
        "absolute": "|f(x) − y|: a few very wrong points matter less than with the squared loss.",
    },
    "initialization": {
        "suited": "Random weights of a size that keeps values from shrinking or growing from "
        "layer to layer: He for ReLU, and Xavier for tanh and sigmoid.",
        "small": "Shows a problem: values and gradients shrink from layer to layer.",
        "large": "Shows a problem: values grow from layer to layer, or reach the flat ends of "
        "tanh and sigmoid.",
        "zeros": "Shows a problem: all neurons of a hidden layer start alike, and stay alike.",
        "wide": "Large weights in layer 1. With the sine activation, this helps to learn fine "
        "details.",
    },
    "schedule": {
        "constant": "The learning rate stays the same.",
        "step": "The learning rate drops to half at the end of each span.",
        "exponential": "The learning rate falls a little all the time, to half in each span.",
        "inverse": "After one span the learning rate is γ/2, after two γ/3, and so on.",
        "cosine": "The learning rate falls slowly, then faster, then slowly again. "
        "It is 0 at the end of the span.",
    },
}
"""For the settings that are chosen from a list: what each entry means."""
